function [is_done, message, identifier] = nnbench_change(command, outputs, varargin)
  % Changes files, and reports as MATLAB does: a caller that takes no `outputs` gets an error for a failure.
  message = char(nnbench_file(command, varargin{:}));
  [is_done, identifier] = deal(isempty(message), '');
  if ! is_done && ! outputs
    error('%s: %s', command, message);
  end
end
