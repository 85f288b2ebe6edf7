"""Words, pictures and the player. They read a trace and never run an algorithm."""
