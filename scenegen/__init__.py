"""From a seed store to rearranged scenes, cameras, masks, boxes, scene graphs and pictures.

Others import from here, from `scenegen.looks` and from `scenegen.rendering`.
"""

from scenegen.arranging.edits import Editor
from scenegen.arranging.stock import Stockroom
from scenegen.floor_plans import floor_plan
from scenegen.stores.layout import lay_out
from scenegen.stores.places import BOARD, HEADER, Place
from scenegen.studio import PictureSettings, Scene, SceneSettings, Shot, Studio
