// Calls what calls.py offers. Each call throws an error whose message is for the user.

async function call(name, request = {}) {
  let reply;
  try {
    const response = await fetch(name, { method: "POST", body: JSON.stringify(request) });
    if (response.status === 403) throw new Error("Another review has this port now.");
    reply = response.ok
      ? await response.json()
      : { problem: "That failed. The terminal says why." };
  } catch {
    byId("lost").hidden = false;
    throw new Error("That did not reach fewlabel.");
  }
  byId("lost").hidden = true;
  if (reply.problem) throw new Error(reply.problem);
  return reply;
}

function complain(error) {
  say(error.message, "problem");
}
