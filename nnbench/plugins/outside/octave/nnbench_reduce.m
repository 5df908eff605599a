function varargout = nnbench_reduce(reduce, x, varargin)
  % Calls max, sum and their kin with MATLAB's options 'all', 'omitnan', 'includenan' and 'linear', or with [1 2].
  is_word = cellfun(@ischar, varargin);
  words = varargin(is_word);
  others = varargin(! is_word);
  name = func2str(reduce);
  is_extreme = any(strcmp(name, {'max', 'min'}));
  % The second argument of max, min, std and var is no dimension.
  place = 1 + any(strcmp(name, {'max', 'min', 'std', 'var'}));
  if numel(others) == place && numel(others{place}) > 1
    if ! isequal(sort(others{place}(:))', 1:ndims(x))
      error('Octave''s %s works along one dimension, or along all', name);
    end
    [others, words] = deal(others(1:place - 1), [words, {'all'}]);
  end
  if any(strcmp(words, 'all'))
    x = x(:);
    if is_extreme
      others = {};
    end
  elseif any(strcmp(words, 'linear'))
    error('Octave has the option ''linear'' only together with ''all''');
  end
  if is_extreme && any(strcmp(words, 'includenan'))
    error('Octave''s %s has no option ''includenan''', name);
  end
  if is_extreme || ! any(strcmp(words, 'omitnan'))  % max and min pass over NaN by themselves
    [varargout{1:max(nargout, 1)}] = reduce(x, others{:});
    return
  end
  weights = {};
  if any(strcmp(name, {'std', 'var'})) && ! isempty(others)
    [weights, others] = deal(others(1), others(2:end));
  end
  dim = [others{:}, find(size(x) > 1, 1), 1](1);
  varargout{1} = cellfun(@(line) reduce(line(! isnan(line))(:), weights{:}), num2cell(x, dim));
end
