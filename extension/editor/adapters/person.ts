import { t } from "@vscode/l10n";
import { Declined, type Person } from "../../app/person";
import { waitFor } from "../../base/signals";
import { approveCode } from "../ui/codeReview";
import { confirm, notify } from "../ui/notify";
import { remind } from "../ui/reminder";
import { someOf } from "../ui/words";

/**
 * Confirms in modal dialogs. An editor command can accept a quick-pick or a notification, so a model could
 * too.
 */
export const editorPerson: Person = {
  async confirm({ question, items, detail, action }) {
    if (!(await confirm(question, items ? `${someOf(items, "\n")}\n\n${detail}` : detail, action)))
      throw new Declined();
  },
  async approveCode(review, signal) {
    if (!(await approveCode(review, signal))) throw new Declined();
  },
};

/**
 * For a model's tool call, which can come while the user is typing elsewhere. A dialog would take the focus,
 * and their next Enter would accept it. So it opens only once they ask to see it.
 */
export function personAtWork(signal: AbortSignal): Person {
  return {
    ...editorPerson,
    async confirm(confirmation) {
      let reminder: ReturnType<typeof remind> | undefined;
      await waitFor<void>(signal, (review, reject) => {
        reminder = remind(t("$(comment-discussion) Chat awaits your decision"), review);
        notify("Warning", t("Chat needs your decision. {0}", confirmation.question), {
          [t("Review…")]: reminder.recall,
          [t("Decline")]: () => reject(new Declined()),
        });
      }).finally(() => void reminder?.dispose());
      await editorPerson.confirm(confirmation);
    },
  };
}
