// Joins the session "cave" with the JavaScript client: follow.mjs CLIENT URL
const { connect } = await import(process.argv[2]);
const client = await connect(process.argv[3], { session: "cave", name: "js" });
process.exit(client.status.session === "cave" ? 0 : 1);
