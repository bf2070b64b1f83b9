"""LCD on a compendium of knock-outs: each step of the pipeline, and its validation."""
