"""Runs optimizers as their authors wrote them: a MATLAB or Python function such as `ALG(N, T, lb, ub, dim, fobj)`.

The function runs in an interpreter of its own, GNU Octave or a second Python. Its `fobj` sends each point back, and the
task scores it. So the task counts, stops and keeps the best as always, and what the function returns is never read.
Start with `Outside.train` in optimizer.py.

    function.py            a function in a file; matlab.py and python.py read one, and word the requests to call it
    arguments.py           which parameter is the population, which the lower bound, and so on
    interpreter.py         the child process, and the messages to and from it
    workspace.py           the folders that it works in, and the files that it has used
    protection.py          keeps a Python function from changing the files in its folder
    matlab_text.py         MATLAB's text for a value, and the edits that let Octave run a file
    caller.py              one call, with the arguments filled in
    trial.py               a short run on a test function; bounds.py and schedule.py learn from such runs
    optimizer.py           the `Optimizer` that joins these
    octave/, scripts/      what runs in the child processes
"""
