function varargout = chdir(varargin)
  % This is Octave's other name for `cd`.
  [varargout{1:nargout}] = cd(varargin{:});
end
