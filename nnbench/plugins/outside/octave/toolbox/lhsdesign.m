function points = lhsdesign(count, dimensions, varargin)
  % A Latin hypercube, with MATLAB's options 'smooth', 'criterion' and 'iterations'. The draws are not MATLAB's.
  options = struct('smooth', 'on', 'criterion', 'maximin', 'iterations', 5);
  for k = 1:2:numel(varargin)
    options.(validatestring(varargin{k}, fieldnames(options))) = varargin{k + 1};
  end
  best = -Inf;
  for attempt = 1:max(options.iterations, 1)
    [~, slices] = sort(rand(count, dimensions), 1);
    offsets = merge(strcmpi(options.smooth, 'on'), rand(count, dimensions), 0.5);
    candidate = (slices - offsets) / count;
    quality = quality_of(candidate, lower(options.criterion));
    if attempt == 1 || quality > best
      [points, best] = deal(candidate, quality);
    end
  end
end

function quality = quality_of(points, criterion)
  switch criterion
    case 'maximin'
      squares = sumsq(points, 2);
      quality = min((squares + squares' - 2 * points * points' + diag(Inf(rows(points), 1)))(:));
    case 'correlation'
      quality = -sumsq(triu(corr(points), 1)(:));
    case 'none'
      quality = 0;
    otherwise
      error('lhsdesign has no criterion ''%s''', criterion);
  end
end
