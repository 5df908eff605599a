function [smallest, places] = mink(x, k, dim)
  % The k smallest elements, as in MATLAB.
  if nargin < 3
    dim = [find(size(x) > 1, 1), 1](1);
  end
  [sorted, order] = sort(x, dim);
  first = repmat({':'}, 1, ndims(x));
  first{dim} = 1:min(k, size(x, dim));
  smallest = sorted(first{:});
  places = order(first{:});
end
