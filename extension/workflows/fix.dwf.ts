/* zcode-workflow
description: Have one subagent fix one finding.
args:
  path:
    type: string
    description: The file that the finding is in.
    required: true
  line:
    type: number
    description: Its line now.
    required: true
  finding:
    type: string
    description: What is wrong. Add how you want it fixed, if you have a view.
    required: true
*/

phase("Fix the finding");
const fixer = agent("Fixer", {
  system:
    "You fix one defect that a review found, with the smallest change that is right, and change nothing else. " +
    "If the code shows that the finding is wrong or already fixed, edit nothing and say why. " +
    "End with a sentence or two on what you did.",
});
return await fixer.ask(`At line ${args.line} of ${args.path}:\n${args.finding}`, { files: [args.path] });
