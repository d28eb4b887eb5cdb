"""The panel, a broad test of clusterers: plan → prepare → job → summary → write."""
