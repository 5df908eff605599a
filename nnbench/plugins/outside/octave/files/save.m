function save(varargin)
  % Saves as Octave does, but not into the user's folder.
  place = find(! strncmp(varargin, '-', 1), 1);
  if isempty(place)
    return
  end
  varargin{place} = nnbench_stand_in(varargin{place});
  evalin('caller', nnbench_call('save', varargin));
end
