function clear(varargin)
  % Clears as Octave does. If functions may go, it first tells nnbench which ones the run has loaded.
  if ! all(ismember(varargin, evalin('caller', "builtin('who')")))
    nnbench_report_functions();
    if nnbench_ask('X', strjoin(varargin, ' '))
      builtin('clear', '-functions');
    end
  end
  evalin('caller', nnbench_call('clear', varargin));
end
