function [y, P, classes] = <name>(X)
<help>

  stored = stored_model();
  if nargin == 0
    fprintf('%s\n', stored.columns{:});
    return
  end
  V = read_rows(X, stored);
  count = numel(stored.members);
  classes = stored.classes;
  if isempty(classes)
    estimates = zeros(size(V, 1), size(stored.members{1}.targets, 1), count);
    for k = 1:count
      estimates(:, :, k) = to_numbers(stored.members{k}, outputs_of(stored.members{k}, V));
    end
    estimates = sort(estimates, 3);  % for the median
    y = (estimates(:, :, floor((count + 1) / 2)) + estimates(:, :, ceil((count + 1) / 2))) / 2;
    P = [];
  else
    P = zeros(size(V, 1), numel(classes));
    for k = 1:count
      m = stored.members{k};
      P(:, m.classes) = P(:, m.classes) + to_probabilities(m, outputs_of(m, V));
    end
    P = P / count;
    [~, winner] = max(P, [], 2);
    y = reshape(classes(winner), [], 1);
  end
end

function A = outputs_of(m, V)
  A = zeros(size(V, 1), size(m.inputs, 1));
  for k = 1:size(m.inputs, 1)
    s = scaling_of(m.inputs(k, :));
    v = V(:, s.column);
    v(isnan(v)) = s.fill;
    if s.label > 0
      v = double(v == s.label);
    elseif s.power == 0
      v = log(min(max(v + s.shift, s.least), s.most));
    elseif ~isnan(s.power)
      v = min(max(v + s.shift, s.least), s.most) .^ s.power;
    end
    A(:, k) = (v - s.origin) * s.gain + s.base;
  end
  for k = 1:numel(m.layers)
    W = m.layers{k};
    A = [A, ones(size(A, 1), 1)] * W.';
    if k < numel(m.layers)
      switch m.activation
        case 'tanh'
          A = tanh(A);
        case 'logistic'
          A = 0.5 + 0.5 * tanh(0.5 * A);
        case 'relu'
          A = max(A, 0);
      end
    end
  end
end

function A = to_numbers(m, A)
  for k = 1:size(m.targets, 1)
    s = scaling_of(m.targets(k, :));
    v = (A(:, k) - s.origin) * s.gain + s.base;
    if s.power == 0
      v = max(exp(min(max(v, s.least), s.most)) - s.shift, 0);
    elseif ~isnan(s.power)
      v = max(min(max(v, s.least), s.most) .^ (1 / s.power) - s.shift, 0);
    end
    A(:, k) = v;
  end
end

function A = to_probabilities(m, A)
  if m.softmax
    A = exp(A - max(A, [], 2));
    A = A ./ sum(A, 2);
  else  % outputs trained by squared error are moved to the nearest probabilities
    excess = (cumsum(sort(A, 2, 'descend'), 2) - 1) ./ (1:size(A, 2));
    A = max(A - max(excess, [], 2), 0);
  end
end

function s = scaling_of(v)
  s = cell2struct(num2cell(v), {<fields>}, 2);
end

function V = read_rows(X, stored)
  % NaN is no value. A label becomes its place from 1, or 0 if training never saw it.
  count = numel(stored.inputs);
  if isa(X, 'table')
    [found, at] = ismember(cellfun(@(c) c.name, stored.inputs, 'UniformOutput', false), X.Properties.VariableNames);
    if ~all(found)
      error('nnbench:input', 'The table has no variable "%s". Rename it, or give the inputs in order with table2cell.', ...
        stored.inputs{find(~found, 1)}.name);
    end
    X = table2cell(X);
    X = X(:, at);
  elseif ischar(X)
    X = cellstr(X);
  elseif ~iscell(X) && ~isnumeric(X)
    X = num2cell(X);
  end
  if ~ismatrix(X) || size(X, 2) ~= count
    error('nnbench:input', 'X has %d columns, but needs %d, with a row for each sample.', size(X, 2), count);
  end
  V = zeros(size(X));
  for k = 1:count
    c = stored.inputs{k};
    if iscell(X)
      v = cellfun(@(item) from_cell(item, c, stored.gap_numbers), X(:, k));
    elseif ~c.labelled
      v = from_numbers(X(:, k), c, stored.gap_numbers);
    else
      v = arrayfun(@(item) from_cell(item, c, stored.gap_numbers), X(:, k));
      if any(v == 0) && ~isempty(c.labels) && all(isnan(str2double(c.labels)))
        error('nnbench:input', '"%s" holds labels such as "%s". Give them as text, in a cell array.', c.name, c.labels{1});
      end
    end
    margin = (c.high - c.low) / 4;
    remark_on(c, isnan(v), 'is missing, and was filled,');
    remark_on(c, c.labelled & v == 0, 'has a label that training never saw');
    remark_on(c, v < c.low - margin | v > c.high + margin, 'is far out of range');
    V(:, k) = v;
  end
end

function v = from_numbers(v, c, gap_numbers)
  v = double(v);
  if ~isreal(v) || any(isinf(v))
    error('nnbench:input', '"%s" holds an infinite or complex number. Use NaN for no value.', c.name);
  end
  v(ismember(v, gap_numbers)) = NaN;
end

function v = from_cell(item, c, gap_numbers)
  v = NaN;
  if isempty(item)
    return
  elseif ~ischar(item) && numel(item) > 1
    error('nnbench:input', 'A cell of "%s" holds several values. Give each sample its own row.', c.name);
  elseif (isnumeric(item) || islogical(item)) && ~c.labelled
    v = from_numbers(item, c, gap_numbers);
    return
  elseif islogical(item) && all(isnan(c.values))
    item = mat2str(item);
  elseif isnumeric(item) || islogical(item)
    item = sprintf('%.17g', item);
  elseif ~ischar(item) && ismissing(item)  % a string or a categorical value
    return
  end
  item = strtrim(char(item));
  if isempty(item) || any(strcmp(item, c.gaps))
    return
  end
  at = find(strcmp(item, c.labels));
  if isempty(at) && ~isempty(c.labels)
    at = find(strcmpi(regexprep(item, '\s', ''), regexprep(c.labels, '\s', '')));
  end
  if numel(at) == 1
    v = at;
  elseif ~isempty(regexp(item, '^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$', 'once'))  % str2double reads 1,5 as 15
    v = from_numbers(str2double(item), c, gap_numbers);
    if c.labelled && ~isnan(v)
      v = sum(find(c.values == v));
    end
  elseif c.labelled
    v = 0;
  else
    error('nnbench:input', '"%s" holds "%s", but needs a number, or NaN for no value.', c.name, item);
  end
end

function remark_on(c, doubtful, phrase)
  if any(doubtful)
    warning('nnbench:doubt', '"%s" %s in %d of the rows.', c.name, phrase, sum(doubtful));
  end
end

function item = from_utf8(v)
  % This file is plain ASCII, so that it reads the same in every code page.
  item = native2unicode(uint8(v), 'UTF-8');
end

function stored = stored_model()
  % A row of a layer is a unit: its weights, then its bias. For the rows of inputs and targets, see scaling_of.
<model>
end
