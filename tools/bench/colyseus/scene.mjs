// A benchmark scene as plain objects: the rules of ../scenes/game.c, and who sees what. None of
// this is timed.

const TURN = 2 * Math.PI;

export const SCENES = {
  plaza: {
    rooms: 1,
    clients: 1000,
    wanderers: 4000,
    props: 5000,
    bullets: 0,
    side: 2000,
    rate: 30,
    radius: 160,
    churn: 10,
  },
  shooter: {
    rooms: 1,
    clients: 32,
    wanderers: 150,
    props: 0,
    bullets: 2000,
    side: 200,
    rate: 60,
    radius: 0,
    churn: 0,
  },
  rooms: {
    rooms: 200,
    clients: 8,
    wanderers: 42,
    props: 50,
    bullets: 0,
    side: 100,
    rate: 30,
    radius: 0,
    churn: 0,
  },
};

const [AVATAR, WANDERER, PROP, BULLET] = [0, 1, 2, 3];
export const walks = (entity) => entity.kind === AVATAR || entity.kind === WANDERER;

// The bits of an entity's `changed`.
export const [X, Y, ANGLE, HP, NEW] = [1, 2, 4, 8, 16];

// Mulberry32.
export function seededRandom(seed) {
  return (low = 0, high = 1) => {
    let z = (seed = (seed + 0x6d2b79f5) | 0);
    z = Math.imul(z ^ (z >>> 15), z | 1);
    z ^= z + Math.imul(z ^ (z >>> 7), z | 61);
    return low + ((high - low) * ((z ^ (z >>> 14)) >>> 0)) / 2 ** 32;
  };
}

export class World {
  // The first entities are the avatars, in the order of the views. A replaced entity keeps its
  // object and is marked NEW.
  constructor(scene, random) {
    Object.assign(this, { scene, random });
    const counts = [scene.clients, scene.wanderers, scene.props, scene.bullets];
    this.entities = counts.flatMap((count, kind) =>
      Array.from({ length: count }, () => this.spawn({ synced: null, key: "" }, kind)),
    );
    this.views = Array.from({ length: scene.clients }, () => ({
      seen: new Uint8Array(this.entities.length).fill(scene.radius ? 0 : 1),
      entered: [],
      left: [],
    }));
  }

  spawn(entity, kind) {
    const { random, scene } = this;
    const walker = walks({ kind });
    return Object.assign(entity, {
      kind,
      x: random(0, scene.side),
      y: random(0, scene.side),
      angle: random(0, TURN),
      turnRate: 0,
      age: 0,
      speed: walker ? random(2, 8) : random(20, 40),
      hp: 100,
      stepsX: 0,
      stepsY: 0,
      stepsAngle: 0,
      changed: NEW | X | Y | (walker ? ANGLE | HP : 0),
    });
  }

  advance(entity) {
    entity.x += (Math.cos(entity.angle) * entity.speed) / this.scene.rate;
    entity.y += (Math.sin(entity.angle) * entity.speed) / this.scene.rate;
  }

  outside(coordinate) {
    return coordinate < 0 || coordinate > this.scene.side;
  }

  walk(entity) {
    const { random, scene } = this;
    if (random() < 1 / scene.rate) entity.turnRate = random() < 0.5 ? 0 : random(-2, 2);
    entity.angle += entity.turnRate / scene.rate;
    if (random() < 0.01) {
      const hp = Math.floor(random(1, 101));
      if (hp !== entity.hp) entity.changed |= HP;
      entity.hp = hp;
    }
    this.advance(entity);
    const bounced = (coordinate) => (coordinate < 0 ? 0 : 2 * scene.side) - coordinate;
    if (this.outside(entity.x))
      [entity.x, entity.angle] = [bounced(entity.x), TURN / 2 - entity.angle];
    if (this.outside(entity.y)) [entity.y, entity.angle] = [bounced(entity.y), -entity.angle];
    entity.angle -= TURN * Math.floor(entity.angle / TURN);
  }

  fly(bullet) {
    this.advance(bullet);
    const expired = ++bullet.age >= 2 * this.scene.rate;
    if (expired || this.outside(bullet.x) || this.outside(bullet.y)) this.spawn(bullet, BULLET);
  }

  step() {
    const { entities, random, scene } = this;
    for (const entity of entities) {
      entity.changed = 0;
      if (walks(entity)) this.walk(entity);
      else if (entity.kind !== PROP) this.fly(entity);
    }
    for (let i = 0; i < scene.churn; i++)
      this.spawn(entities[scene.clients + Math.floor(random(0, scene.wanderers))], WANDERER);
  }

  // Finds what changed and what crossed each view's edge. Returns the count of updates.
  observe() {
    const { entities, scene } = this;
    entities.forEach(quantise);
    if (!scene.radius) return scene.clients * entities.filter((entity) => entity.changed).length;
    const columns = {
      xs: Float64Array.from(entities, (entity) => entity.x),
      ys: Float64Array.from(entities, (entity) => entity.y),
      changed: Uint8Array.from(entities, (entity) => entity.changed),
    };
    return this.views.reduce((sum, view, avatar) => sum + this.scanView(view, avatar, columns), 0);
  }

  scanView({ seen, entered, left }, avatar, { xs, ys, changed }) {
    const radiusSquared = this.scene.radius ** 2;
    let updates = 0;
    entered.length = left.length = 0;
    for (let i = 0; i < xs.length; i++) {
      const sees = (xs[i] - xs[avatar]) ** 2 + (ys[i] - ys[avatar]) ** 2 <= radiusSquared;
      if (!sees && !seen[i]) continue;
      const saw = seen[i] && !(changed[i] & NEW);
      if (sees && !saw) entered.push(this.entities[i]);
      if (saw && !sees) left.push(this.entities[i]);
      if (sees && (!saw || changed[i])) updates++;
      seen[i] = sees ? 1 : 0;
    }
    return updates;
  }
}

export function quantise(entity) {
  const x = Math.round(entity.x * 100);
  const y = Math.round(entity.y * 100);
  const angle = walks(entity) ? Math.round((entity.angle / TURN) * 1024) & 1023 : 0;
  if (x !== entity.stepsX) entity.changed |= X;
  if (y !== entity.stepsY) entity.changed |= Y;
  if (angle !== entity.stepsAngle) entity.changed |= ANGLE;
  entity.stepsX = x;
  entity.stepsY = y;
  entity.stepsAngle = angle;
}
