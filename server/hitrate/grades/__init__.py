"""Grades: taking them, turning them into outcomes, and setting graders against the outcomes."""
