function kind = exist(name, varargin)
  % Answers as Octave does, but of the files as the run has left them.
  if ! any(strcmp(varargin, 'var')) && ! isempty(name)
    name = nnbench_file('seen', name);
  end
  kind = evalin('caller', nnbench_call('exist', [{name}, varargin]));
end
