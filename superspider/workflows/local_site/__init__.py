"""Sites that we serve on loopback ourselves: the demo, and a folder of built HTML."""
