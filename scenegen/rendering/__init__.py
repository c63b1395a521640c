"""Light and pictures. Importing this loads the ray tracer and the denoiser, which labels do not need."""

from scenegen.rendering.render import portrait
