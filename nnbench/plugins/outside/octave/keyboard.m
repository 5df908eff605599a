function varargout = keyboard(varargin)
  % Octave's own would read from the stream that nnbench talks through.
  error('nobody is at the keyboard during a run. Remove this call.');
end
