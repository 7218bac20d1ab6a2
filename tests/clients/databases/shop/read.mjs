export async function read(client) {
  return (await client.query("select 2 as n")).rows[0].n;
}
