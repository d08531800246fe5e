// Writes orders.json: the orders of examples/protobuf as Confluent's own serializer frames them, each beside the plain
// object that it was made from, and the registry entries that they refer to.
// To make it again, in a copy of examples/protobuf:
//   npm install @confluentinc/schemaregistry@1.10.1 @bufbuild/buf && npx buf build --path shop -o shop.binpb && node make-orders.js
const fs = require('fs');
const { HeaderSchemaIdSerializer, ProtobufSerializer, SchemaRegistryClient, SerdeType } = require('@confluentinc/schemaregistry');
const { createFileRegistry, fromBinary, fromJson, toBinary } = require('@bufbuild/protobuf');
const { FileDescriptorSetSchema } = require('@bufbuild/protobuf/wkt');

const types = createFileRegistry(fromBinary(FileDescriptorSetSchema, fs.readFileSync('shop.binpb')));
const Order = types.getMessage('shop.Order');
const client = SchemaRegistryClient.newClient({ baseURLs: ['mock://'] });

let seed = 17;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const some = (most, make) => Array.from({ length: below(most + 1) }, make);

function order(number) {
  return {
    order_id: `o-${number}`,
    changed_at: new Date(Date.UTC(2024, 4, 28) + below(4 * 86400) * 1000 + below(1000)).toISOString(),
    status: ['PLACED', 'SHIPPED', 'RETURNED'][below(3)],
    customer: { id: `c${below(9)}` },
    lines: some(3, () => ({
      product: { id: [7, 300, 70000, 9007199254740991][below(4)], name: 'Lampe à poser' },
      quantity: 1 + below(200),
      cents: below(20000) - 2000,
    })),
    campaign_ids: some(3, () => [-1, 5, 1000][below(3)]),
    ...(below(3) ? {} : { coupon: ['SPRING', 'été'][below(2)] }),
    labels: { region: 'north', ...(below(4) ? { channel: ['web', 'app'][below(2)] } : {}) },
    is_test: below(10) === 0,
    [['card', 'invoice'][below(2)]]: '4242',
  };
}

async function main() {
  const records = [];
  for (let number = 0; number < 48; number++) {
    const framing = number % 4 === 3 ? { schemaIdSerializer: HeaderSchemaIdSerializer } : {};
    const serializer = new ProtobufSerializer(client, SerdeType.VALUE, { autoRegisterSchemas: true, ...framing });
    serializer.registry.add(Order);
    const plain = order(number);
    const message = fromJson(Order, plain);
    const headers = {};
    const value = await serializer.serialize('orders', message, headers);
    records.push({
      order: plain,
      value: value.toString('hex'),
      header: headers.__value_schema_id?.toString('hex'),
      bare: Buffer.from(toBinary(Order, message)).toString('hex'),
    });
  }
  // The client registers compiled files, which a real registry gives back as text.
  const { id, guid, references } = await client.getLatestSchemaMetadata('orders-value');
  const entry = (file, references) => ({ schemaType: 'PROTOBUF', schema: fs.readFileSync(file, 'utf8'), references });
  const registry = {};
  registry[`/schemas/ids/${id}`] = registry[`/schemas/guids/${guid}`] = entry('shop/order.proto', references);
  for (const { name, subject, version } of references) {
    registry[`/subjects/${subject}/versions/${version}`] = entry(name);
  }
  const lines = records.map((record) => JSON.stringify(record)).join(',\n');
  fs.writeFileSync('orders.json', `{"registry": ${JSON.stringify(registry, null, 2)},\n"records": [\n${lines}\n]}\n`);
}

main();
