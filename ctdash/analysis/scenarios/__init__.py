"""Schedules of pulses and presses: their solution, their bands and their summaries."""
