function varargout = fopen(name, varargin)
  % Opens a file as Octave does. It writes outside the user's folder, and tells nnbench what it reads.
  if ischar(name) && ! isempty(varargin) && any(ismember(varargin{1}, 'wWaA+'))
    name = nnbench_file(merge(any(ismember(varargin{1}, 'wW')), 'write', 'append'), name);
  elseif ischar(name) && ! strcmp(name, 'all')
    name = nnbench_find(name, '');
  end
  [varargout{1:max(nargout, 1)}] = builtin('fopen', name, varargin{:});
end
