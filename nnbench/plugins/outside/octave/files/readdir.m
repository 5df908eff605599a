function [names, failed, message] = readdir(folder)
  % Lists a folder as Octave does, but as the run has left it.
  [names, failed, message] = builtin('readdir', nnbench_file('seen', folder));
  start = [folder, '/'];
  if ! failed
    paths = nnbench_listed(strcat({start}, names), [start, '*']);
    names = cellfun(@(path) path(numel(start) + 1:end), paths, 'UniformOutput', false);
  end
end
