import { Declined, type Person } from "../../app/person";
import { approveCode } from "../ui/codeReview";
import { confirm } from "../ui/notify";
import { someOf } from "../ui/words";

/** A command can accept a quick-pick or a notification, but not a dialog, so a model cannot answer for the user. */
export const editorPerson: Person = {
  async confirm({ question, items, detail, action }) {
    if (!(await confirm(question, items ? `${someOf(items, "\n")}\n\n${detail}` : detail, action)))
      throw new Declined();
  },
  async approveCode(review, signal) {
    if (!(await approveCode(review, signal))) throw new Declined();
  },
};
