function [largest, places] = maxk(x, varargin)
  % The k largest elements, as in MATLAB.
  [negated, places] = mink(-x, varargin{:});
  largest = -negated;
end
