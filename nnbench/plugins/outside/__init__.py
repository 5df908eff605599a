"""Optimizers as their authors wrote them: one function, such as `ALG(N, T, lb, ub, dim, fobj)`, in MATLAB or Python.

The function runs in an interpreter of its own, GNU Octave or a second Python. Its `fobj` sends each point back, and the
task scores it. So the task counts, stops and keeps the best as always, and what the function returns is never read.

    matlab.py, python.py   read the files and the function's parameters; say how to start the interpreter and to call
    arguments.py           which parameter is the population, which the lower bound, and so on
    interpreter.py         the child process, and the messages to and from it
    rehearsal.py           short runs on a test function: the shape of the bounds, their order, the cost of an iteration
    optimizer.py           the `Optimizer` that joins these
    octave/, scripts/      what runs in the child processes
"""
