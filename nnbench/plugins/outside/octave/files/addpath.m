function old = addpath(varargin)
  % Adds folders as Octave does, but finds them from the user's own folder and not from its copy.
  previous = path();
  is_option = cellfun(@(each) ! ischar(each) || strncmp(each, '-', 1), varargin);
  copies = originals = {};
  for name = [{}, cellfun(@(each) ostrsplit(each, pathsep(), true), varargin(! is_option), 'UniformOutput', false){:}]
    if strncmp(name{1}, OCTAVE_HOME(), numel(OCTAVE_HOME())) && ! isempty(strfind(name{1}, 'octave'))  % a package
      copies(end + 1) = name;
    else
      paths = nnbench_ask('P', name{1});
      copies(end + 1) = paths(1);
      originals = [originals, paths(2:end)];
    end
  end
  if ! isempty(copies)
    builtin('addpath', copies{:}, varargin{is_option & ! strcmp(varargin, '-frozen')});
    % A helper may call a function that lies beside the main file.
    builtin('addpath', nnbench_ask('P', '.'){:}, originals{:}, '-end');
  end
  if nargout
    old = previous;
  end
end
