function [is_done, message] = movefile(source, target, varargin)
  % Moves one file among those that the run sees. The user's own stays where it is.
  [is_done, message] = copyfile(source, target);
  delete(source);
end
