"""The frame of the lessons: sliders over a picture."""
