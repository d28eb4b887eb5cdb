"""A user's job, whole: io/ reads, prepare/ scales, a method clusters, and explain/ reports."""
