function answer = nnbench_file(command, varargin)
  % Has nnbench carry out a command of file_commands.py. It answers with a path, with an error's text, or with nothing.
  names = cellfun(@(name) strrep(tilde_expand(name), '\', '/'), varargin(cellfun(@ischar, varargin)), 'UniformOutput', false);
  answer = nnbench_ask('P', strjoin([{command, pwd()}, names], "\n"));
end
