// Imported before all else: starting SQLite's worker is the longest wait of a short run.
import { databasesIn } from "../runtime/journal/database";

if (["run", "resume", "amend", "expert", "show"].includes(process.argv[2] ?? ""))
  databasesIn(__dirname).warmUp();
