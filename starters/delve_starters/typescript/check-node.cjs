// The build runs this first, since npm only warns of a Node that is too old for the tools.
if (Number(process.versions.node.split(".")[0]) < 18) {
  console.error(
    `This bot needs Node.js 18 or later, and this is ${process.version}. Install a newer one, as with nvm.`,
  );
  process.exit(1);
}
