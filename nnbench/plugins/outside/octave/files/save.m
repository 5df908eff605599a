function save(varargin)
  % Saves as Octave does, but not into the user's folder.
  place = find(! strncmp(varargin, '-', 1), 1);
  if isempty(place)
    return
  end
  [~, ~, extension] = fileparts(varargin{place});
  if isempty(extension) && ! any(strcmp(varargin, '-ascii'))  % as in MATLAB
    varargin{place} = [varargin{place}, '.mat'];
  end
  varargin{place} = nnbench_file(merge(any(strcmp(varargin, '-append')), 'append', 'write'), varargin{place});
  evalin('caller', nnbench_call('save', varargin));
end
