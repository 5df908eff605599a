function varargout = fopen(name, varargin)
  % Opens a file as Octave does. If it is only read, nnbench is told that the run depends on it.
  if ischar(name) && ! strcmp(name, 'all') && (isempty(varargin) || ! any(ismember(varargin{1}, 'wWaA+')))
    name = nnbench_find(name, '');
  end
  [varargout{1:max(nargout, 1)}] = builtin('fopen', name, varargin{:});
end
