// Has a worker read a file, again whenever the way to read it changes.
import { post } from "../api.js";
import { resultOfJob } from "../jobs/asking.js";
import { useSettled } from "../live.js";
import { useEffect, useState } from "../shared/dom.js";

const submit = (file, options) => post(["files", "read"], file, { name: file.name.slice(-255), options });

// `result`, `doubt` and `error` are always of this very file and these options; `seen` is the file's last result.
export function useReading(file, options) {
  const [state, setState] = useState({});
  const [tries, setTries] = useState(0);
  const wanted = JSON.stringify(options);
  const settled = useSettled(wanted);
  useEffect(() => {
    if (!file || settled !== wanted) return;
    const ended = new AbortController();
    const tell = (news) =>
      ended.signal.aborted ||
      setState((old) => ({ file, wanted, seen: news.result ?? (old.file === file ? old.seen : null), ...news }));
    tell({});
    resultOfJob(submit(file, wanted), ended.signal, (job) => tell({ job })).then(
      (result) => tell(result.doubt ? result : { result }),
      (error) => tell({ error }),
    );
    return () => ended.abort();
  }, [file, wanted, settled, tries]);
  const own = state.file === file ? state : {};
  const { result, doubt, error, job } = own.wanted === wanted ? own : {};
  return { result, doubt, error, job, seen: own.seen, retry: () => setTries(tries + 1) };
}
