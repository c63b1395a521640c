"""What every room builds with: meshes, plain solids, outlines on the floor, and models in their places."""
