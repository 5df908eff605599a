function [y, P, classes, class_names] = <name>(X)
<help>

  stored = stored_model();
  if nargin == 0
    fprintf('%s\n', stored.help{:});
    return
  end
  V = read_rows(X, stored);
  count = numel(stored.members);
  classes = stored.classes;
  class_names = stored.class_names;
  if isempty(classes)
    estimates = zeros(size(V, 1), numel(stored.members{1}.targets), count);
    for k = 1:count
      member = stored.members{k};
      estimates(:, :, k) = apply_steps(member.targets, outputs_of(member, V));
    end
    estimates = sort(estimates, 3);  % for the median
    y = (estimates(:, :, floor((count + 1) / 2)) + estimates(:, :, ceil((count + 1) / 2))) / 2;
    P = [];
  else
    P = zeros(size(V, 1), numel(classes));
    for k = 1:count
      member = stored.members{k};
      P(:, member.classes) = P(:, member.classes) + to_probabilities(member, outputs_of(member, V));
    end
    P = P / count;
    [~, winner] = max(P .* stored.decision_weights, [], 2);
    y = reshape(classes(winner), [], 1);
  end
end

function A = outputs_of(member, V)
  A = apply_steps(member.inputs, V(:, member.columns));
  if isfield(member, 'basis')  % a model that is no network
    A = feval(member.basis, member, A);
  end
  for k = 1:numel(member.layers)
    A = [A, ones(size(A, 1), 1)] * member.layers{k}.';
    if k < numel(member.layers)
      A = feval(member.activation, A);
    end
  end
end

function B = basis_products(member, A)
  % The terms of a polynomial. A linear term is a product with a column of ones.
  A = [A, ones(size(A, 1), 1)];
  B = A(:, member.first) .* A(:, member.second);
end

function B = basis_bumps(member, A)
  % A kernel's value at each of the model's points.
  B = zeros(size(A, 1), size(member.points, 1));
  for k = 1:size(A, 2)
    B = B + ((A(:, k) - member.points(:, k).') ./ member.lengths(k)) .^ 2;
  end
  B = feval(member.kernel, B);
end

function B = basis_leaves(member, A)
  % The sum of the leaves that a row reaches. A leaf splits by input 0, and its "left" is its row of "leaves".
  count = size(A, 1);
  B = zeros(count, size(member.leaves, 2));
  A = A(:).';
  for k = 1:numel(member.roots)
    at = member.roots(k) + zeros(1, count);
    s = find(member.splits_by(at));
    while ~isempty(s)
      v = A(s + count * (member.splits_by(at(s)) - 1));
      at(s) = where(v <= member.thresholds(at(s)), member.left(at(s)), member.right(at(s)));
      s = s(member.splits_by(at(s)) > 0);
    end
    B = B + member.leaves(member.left(at), :);
  end
end

function A = apply_steps(steps, A)
  % steps{k} holds the steps for column k of A. A step is a function, followed by its constants.
  for k = 1:numel(steps)
    for s = 1:numel(steps{k})
      one_step = steps{k}{s};
      A(:, k) = feval(one_step{1}, A(:, k), one_step{2:end});
    end
  end
end

<functions>
function x = where(condition, if_true, if_false)
  x = if_false + zeros(size(condition));
  if_true = if_true + zeros(size(condition));
  x(condition) = if_true(condition);
end

function A = to_probabilities(member, A)
  if member.softmax
    A = exp(A - max(A, [], 2));
  else  % outputs trained by squared error are moved to the nearest probabilities
    excess = (cumsum(sort(A, 2, 'descend'), 2) - 1) ./ (1:size(A, 2));
    A = max(A - max(excess, [], 2), 0);
  end
  if ~isempty(member.class_weights)
    A = A ./ member.class_weights;
  end
  A = A ./ sum(A, 2);
end

function V = read_rows(X, stored)
  % NaN is no value. A label becomes its place from 1, or 0 if training never saw it.
  X = input_columns(X, stored);
  V = zeros(size(X));
  for k = 1:numel(stored.inputs)
    column = stored.inputs{k};
    if iscell(X)
      v = cellfun(@(item) from_cell(item, column, stored), X(:, k));
    elseif ~column.labelled
      v = from_numbers(X(:, k), column, stored);
    else
      v = arrayfun(@(item) from_cell(item, column, stored), X(:, k));
      if any(v == 0) && ~isempty(column.labels) && all(isnan(str2double(column.labels)))
        refuse(stored.messages.as_text, column.title, column.labels{1});
      end
    end
    remark_on(isnan(v), stored.messages.missing, column);
    remark_on(column.labelled & v == 0, stored.messages.unseen, column);
    remark_on(v < column.far_below | v > column.far_above, stored.messages.far, column);
    V(:, k) = v;
  end
end

function X = input_columns(X, stored)
  % A matrix or a cell array with a column for each input.
  count = numel(stored.inputs);
  if isa(X, 'table')
    places = cellfun(@(column) place_of(column, X.Properties.VariableNames, stored), stored.inputs);
    X = table2cell(X);
    X = X(:, places);
  elseif ischar(X)
    X = cellstr(X);
  elseif ~iscell(X) && ~isnumeric(X)
    X = num2cell(X);
  end
  if ismatrix(X) && size(X, 2) ~= count && size(X, 2) == stored.width  % all columns of the training table
    X = X(:, cellfun(@(column) column.position, stored.inputs));
  end
  if ~ismatrix(X) || size(X, 2) ~= count
    refuse(stored.messages.shape, sprintf('%d', count), mat2str(size(X)));
  end
end

function at = place_of(column, headers, stored)
  at = find_text(column.name, headers);
  if numel(at) ~= 1
    at = find_text(column.title, headers);
  end
  if numel(at) ~= 1
    refuse(stored.messages.no_variable, column.name, '');
  end
end

function at = find_text(item, texts)
  % As it is written, or else whatever its blanks, line breaks and letter case.
  at = find(strcmp(item, texts));
  if isempty(at) && ~isempty(texts)
    at = find(strcmpi(regexprep(item, '\s', ''), regexprep(texts, '\s', '')));
  end
end

function v = from_numbers(v, column, stored)
  v = double(v);
  if ~isreal(v) || any(isinf(v))
    refuse(stored.messages.infinite, column.title, '');
  end
  v(ismember(v, stored.gap_numbers)) = NaN;
end

function v = from_cell(item, column, stored)
  v = NaN;
  if isempty(item)
    return
  elseif ~ischar(item) && numel(item) > 1
    refuse(stored.messages.several, column.title, '');
  elseif (isnumeric(item) || islogical(item)) && ~column.labelled
    v = from_numbers(item, column, stored);
    return
  elseif islogical(item) && all(isnan(column.values))
    item = mat2str(item);
  elseif isnumeric(item) || islogical(item)
    item = sprintf('%.17g', item);
  elseif ~ischar(item) && ismissing(item)  % a string or a categorical value
    return
  end
  item = strtrim(char(item));
  if isempty(item) || any(strcmp(item, column.gaps))
    return
  end
  at = find_text(item, column.labels);
  if numel(at) == 1
    v = at;
  elseif ~isempty(regexp(item, '^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$', 'once'))  % str2double reads 1,5 as 15
    v = from_numbers(str2double(item), column, stored);
    if column.labelled && ~isnan(v)
      v = sum(find(column.values == v));
    end
  elseif column.labelled
    v = 0;
  else
    refuse(stored.messages.no_number, column.title, item);
  end
end

function remark_on(doubtful, phrase, column)
  if any(doubtful)
    warning('nnbench:doubt', '%s', filled_in(phrase, column.title, sprintf('%d', sum(doubtful))));
  end
end

function refuse(phrase, subject, detail)
  error('nnbench:input', '%s', filled_in(phrase, subject, detail));
end

function phrase = filled_in(phrase, subject, detail)
  phrase = strrep(strrep(phrase, '{detail}', detail), '{name}', subject);
end

function item = from_utf8(v)
  % The code is plain ASCII, so that it runs alike under every code page.
  item = native2unicode(uint8(v), 'UTF-8');
end

function stored = stored_model()
  % A row of a layer is a unit: its weights, then its bias.
<model>
end
