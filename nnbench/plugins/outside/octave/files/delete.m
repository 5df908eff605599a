function delete(varargin)
  % Deletes the run's own version of each file, and hides the user's from the rest of the run.
  for pattern = varargin(cellfun(@ischar, varargin))
    cellfun(@nnbench_take_over, glob(strrep(pattern{1}, '\', '/')), 'UniformOutput', false);
    cellfun(@(file) builtin('unlink', file), glob(strrep(nnbench_stand_in(pattern{1}), '\', '/')));
  end
end
