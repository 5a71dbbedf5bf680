"""Run the rules, and keep "not measured" apart from "clean"."""
