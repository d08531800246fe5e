// Writes records.json: records from Confluent's own serializer, and the registry entries that they refer to.
// To make it again, in an empty directory: npm install @confluentinc/schemaregistry@1.10.1 && node make.js
const { AvroSerializer, HeaderSchemaIdSerializer, SchemaRegistryClient, SerdeType } = require('@confluentinc/schemaregistry');

const client = SchemaRegistryClient.newClient({ baseURLs: ['mock://'] });
const listing = { type: 'record', name: 'Listing', namespace: 'shop', fields: [{ name: 'id', type: 'long' }] };
const action = { name: 'action', type: { type: 'enum', name: 'Action', symbols: ['view', 'call'] } };
const at = { name: 'at', type: { type: 'long', logicalType: 'timestamp-micros' } };
const first = [{ name: 'listing', type: 'shop.Listing' }, action, at];
// Swapped, added and made nullable.
const second = [at, { name: 'score', type: 'double' }, action, { name: 'listing', type: ['null', 'shop.Listing'] }];

async function main() {
  const registry = {};
  const records = [];
  const referred = { schemaType: 'AVRO', schema: JSON.stringify(listing) };
  await client.register('shop/listing', referred, false);
  registry['/subjects/shop/listing/versions/1'] = referred;
  let id = 100;
  for (const fields of [first, second]) {
    const info = {
      schemaType: 'AVRO',
      schema: JSON.stringify({ type: 'record', name: 'Click', namespace: 'shop', fields }),
      references: [{ name: 'shop.Listing', subject: 'shop/listing', version: 1 }],
    };
    const entry = await client.registerFullResponse('clicks-value', info, false);
    registry[`/schemas/ids/${entry.id}`] = info;
    registry[`/schemas/guids/${entry.guid}`] = info;
    for (const framing of [{}, { schemaIdSerializer: HeaderSchemaIdSerializer }]) {
      const serializer = new AvroSerializer(client, SerdeType.VALUE, { useLatestVersion: true, ...framing });
      const headers = {};
      const click = { listing: { id: ++id }, action: id % 2 ? 'view' : 'call', at: 1700000000123456, score: 0.5 };
      const value = await serializer.serialize('clicks', click, headers);
      records.push({ value: value.toString('hex'), header: headers.__value_schema_id?.toString('hex') });
    }
  }
  require('fs').writeFileSync('records.json', JSON.stringify({ registry, records }, null, 2) + '\n');
}

main();
