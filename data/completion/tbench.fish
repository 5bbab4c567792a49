function __tbench_words
    set -l current (commandline --current-token --cut-at-cursor)
    set -l typed (commandline --current-process --tokenize --cut-at-cursor)
    set -e typed[1]
    tbench __complete $typed "$current" 2>/dev/null
end
complete --command tbench --arguments '(__tbench_words)'
