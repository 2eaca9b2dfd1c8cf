import { Declined, type Person } from "../../app/person";
import { approveCode } from "../ui/codeReview";
import { confirm } from "../ui/notify";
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
