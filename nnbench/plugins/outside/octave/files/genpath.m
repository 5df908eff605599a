function folders = genpath(folder, varargin)
  % Lists a folder with those inside it, among the user's own folders and not in their copy.
  original = nnbench_ask('G', folder){1};
  if isfolder(original)  % a cluster's worker may have only the copy
    folder = original;
  end
  folders = builtin('genpath', folder, varargin{:});
end
