"""The executor, which runs jobs on one worker in this process, or on Ray actors."""
