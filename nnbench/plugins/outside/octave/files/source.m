function source(name, varargin)
  % Runs a script as Octave does, and tells nnbench that the run depends on it. `run` comes through here.
  evalin('caller', nnbench_call('source', [{nnbench_find(name, '.m')}, varargin]));
end
