function nnbench_serve()
  % Calls users' MATLAB functions for nnbench. interpreter.py describes the messages.
  mlock();
  crash_dumps_octave_core(false);
  if ! isempty(pkg('list', 'statistics'))
    pkg('load', 'statistics');
  end
  home = pwd();
  addpath(fullfile(home, 'nnbench'));  % before the package again
  addpath(fullfile(home, 'nnbench', 'toolbox'), '-end');  % for what Octave itself lacks
  addpath(fullfile(home, 'nnbench', 'files'));
  usual_path = builtin('path');
  nnbench_send(['D', version()]);
  on_path = {};
  while true
    request = nnbench_receive();
    if ! isequal(on_path, {request.copy})  % each change of the path makes Octave look through all its folders
      cellfun(@rmpath, on_path);
      on_path = {request.copy};
      builtin('addpath', request.copy);
    end
    path_at_start = builtin('path');
    try
      cd(request.working);
      call(request);
      ending = 'D';
    catch failure
      ending = ['E', describe(failure, usual_path)];
    end
    end_of_run(path_at_start);
    builtin('cd', home);  % Windows cannot remove or rename a folder in which a process works
    nnbench_send(ending);
  end
end

function end_of_run(path_at_start)
  % Reports the functions that the run has used, and restores the path.
  fclose('all');
  nnbench_report_functions();
  if ! strcmp(builtin('path'), path_at_start)  % to set the whole path anew takes ten times as long
    added = setdiff(ostrsplit(builtin('path'), pathsep()), ostrsplit(path_at_start, pathsep()));
    cellfun(@rmpath, added);
  end
  if ! strcmp(builtin('path'), path_at_start)
    builtin('path', path_at_start);
  end
end

function call(request)
  % No run may see what another left in global or persistent variables.
  builtin('clear', '-global');
  builtin('clear', '-functions');
  warning('off', 'all');
  generators = {@rand, @randn, @rande, @randg, @randp};
  for k = 1:numel(generators)
    generators{k}('state', [request.seed; k]);
  end
  dimensions = request.dimensions;
  passes_columns(request.by_columns);
  request.inputs{request.objective_place} = @(x, varargin) objective(x, dimensions);
  nnbench_launch(request);
end

function answer = passes_columns(known)
  % Remembers whether the function passes its points as columns, since a square matrix does not show it.
  persistent remembered;
  if nargin
    remembered = known;
  end
  answer = remembered;
end

function loss = objective(x, dimensions)
  % This runs at every evaluation, so one point takes the shortest way.
  if numel(x) == dimensions
    fputs(2, ["\n\002R", base64_encode(real(double(x))), "\n"]);
    loss = base64_decode(fread(0, [1, 12], '*char'));
  elseif columns(x) == dimensions && ! (rows(x) == dimensions && passes_columns())
    loss = losses_of_columns(x.', 'R').';
  elseif rows(x) == dimensions
    passes_columns(true);
    loss = losses_of_columns(x, 'C');
  else
    error('the objective got a %d by %d matrix, but a point has %d numbers. Is `arguments` right?', ...
          rows(x), columns(x), dimensions);
  end
  if isnan(loss)
    nnbench_report_functions();  % now, as a function that catches this error gets killed
    error('nnbench has ended the run');
  end
end

function losses = losses_of_columns(points, kind)
  losses = zeros(1, 0);
  if ! isempty(points)
    nnbench_send([kind, base64_encode(real(double(points)))]);
    losses = base64_decode(fread(0, [1, 4 * ceil(8 * columns(points) / 3)], '*char'))(:).';
  end
end

function text = describe(failure, usual_path)
  % The last line of the user's code that the error passed through, and its text.
  file = '';
  line = 0;
  message = failure.message;
  for frame = failure.stack(:)'
    folder = regexprep(fileparts(frame.file), '[/\\](private|[+@].*)$', '');
    if ! any(strcmp(folder, [{''}, ostrsplit(usual_path, pathsep())])) && ! strncmp(frame.name, 'nnbench_', 8)
      [file, line] = deal(frame.file, frame.line);
      break
    end
  end
  unparsed = regexp(message, '^(?:parse|syntax) error near line (\d+)[^\n]*?([^/\\\n]*\.m)', 'tokens', 'once');
  if ! isempty(unparsed)
    [file, line, message] = deal(unparsed{2}, str2double(unparsed{1}), 'Octave finds a syntax error here.');
  end
  text = sprintf("%s\t%d\t%s", file, line, strrep(message, "\n", ' '));
end
