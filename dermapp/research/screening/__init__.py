"""Fitting and scoring the screen that refuses what the models cannot judge."""
