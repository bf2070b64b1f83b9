"""CoLiDE: `algorithm` drives a solver (`newton` or `adam`) on `objective`, then `polish`."""
