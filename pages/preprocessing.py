"""What preprocessing pipelines do, to one image or to many."""

from dermapp.ui import grid, shell, studies

with shell.page("Preprocessing"):
    shell.sections("preprocessing", {"One image": grid.draw, "Many images": studies.draw})
