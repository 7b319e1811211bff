/* Crates on the Open Dynamics Engine. They start in stacks, and every so often one is thrown at
 * another. What comes to rest is put to sleep, as games do. */
#include "common/base/random.h"
#include "motion.h"

#include <math.h>
#include <ode/ode.h>
#include <pthread.h>
#include <stdlib.h>

#define EDGE 0.5
#define STACK_SPACING 3.0
#define THROWS_PER_CRATE_SECOND 0.008
#define MAX_THROW 10.0 /* metres */
#define MAX_SPIN 6.0   /* radians a second, about each axis */

enum { STACK_HEIGHT = 5, MAX_CONTACTS = 4 };

typedef struct physics {
    dWorldID world;
    dSpaceID space;
    dJointGroupID contacts;
    uint64_t random;
    uint32_t count;
    dBodyID crates[];
} physics;

/* ODE's worlds share a random generator and a scheduler, and sessions run on several threads. */
static pthread_mutex_t engine_lock = PTHREAD_MUTEX_INITIALIZER;

static dBodyID add_crate(physics *self, uint32_t index)
{
    uint32_t stack = index / STACK_HEIGHT;
    uint32_t per_row = (uint32_t)ceil(sqrt((double)self->count / STACK_HEIGHT));
    uint32_t row = stack / per_row;
    dBodyID crate = dBodyCreate(self->world);
    dMass mass;
    dMassSetBoxTotal(&mass, 1, EDGE, EDGE, EDGE);
    dBodySetMass(crate, &mass);
    dBodySetPosition(crate, stack % per_row * STACK_SPACING, row * STACK_SPACING,
                     (index % STACK_HEIGHT + 0.5) * EDGE);
    dQuaternion turned;
    dQFromAxisAndAngle(turned, 0, 0, 1, random_between(&self->random, 0, TURN));
    dBodySetQuaternion(crate, turned);
    dGeomSetBody(dCreateBox(self->space, EDGE, EDGE, EDGE), crate);
    dBodyDisable(crate);
    return crate;
}

static void *create(uint32_t count, uint64_t seed)
{
    physics *self = malloc(sizeof *self + count * sizeof(dBodyID));
    if (!self)
        return NULL;
    pthread_mutex_lock(&engine_lock);
    dInitODE2(0);
    *self = (physics){ dWorldCreate(), dSweepAndPruneSpaceCreate(NULL, dSAP_AXES_XYZ),
                       dJointGroupCreate(0), seed, count };
    dWorldSetGravity(self->world, 0, 0, -GRAVITY);
    dWorldSetContactSurfaceLayer(self->world, 0.001);
    dWorldSetAutoDisableFlag(self->world, true);
    dWorldSetAutoDisableLinearThreshold(self->world, 0.05);
    dWorldSetAutoDisableAngularThreshold(self->world, 0.1);
    dCreatePlane(self->space, 0, 0, 1, 0);
    for (uint32_t i = 0; i < count; i++)
        self->crates[i] = add_crate(self, i);
    pthread_mutex_unlock(&engine_lock);
    return self;
}

/* Sleeping crates need contacts too, so that a hit wakes a whole stack at once. */
static void add_contacts(void *context, dGeomID one, dGeomID other)
{
    physics *self = context;
    dContact found[MAX_CONTACTS] = { 0 };
    int count = dCollide(one, other, MAX_CONTACTS, &found->geom, sizeof *found);
    for (int i = 0; i < count; i++) {
        found[i].surface = (dSurfaceParameters){
            .mode = dContactApprox1 | dContactBounce, .mu = 0.6, .bounce = 0.2, .bounce_vel = 1
        };
        dJointAttach(dJointCreateContact(self->world, self->contacts, &found[i]), dGeomGetBody(one),
                     dGeomGetBody(other));
    }
}

static void throw_crate(physics *self)
{
    dBodyID thrown = self->crates[random_below(&self->random, self->count)];
    const dReal *from = dBodyGetPosition(thrown);
    const dReal *to = dBodyGetPosition(self->crates[random_below(&self->random, self->count)]);
    double east = to[0] - from[0], north = to[1] - from[1];
    double seconds = random_between(&self->random, 0.6, 1.4);
    double pace = MAX_THROW / fmax(hypot(east, north), MAX_THROW) / seconds;
    double spin[3];
    for (int axis = 0; axis < 3; axis++)
        spin[axis] = random_between(&self->random, -MAX_SPIN, MAX_SPIN);
    dBodyEnable(thrown);
    dBodySetLinearVel(thrown, east * pace, north * pace, GRAVITY * seconds / 2);
    dBodySetAngularVel(thrown, spin[0], spin[1], spin[2]);
}

static void step(void *state, double dt, body *bodies)
{
    physics *self = state;
    pthread_mutex_lock(&engine_lock);
    dAllocateODEDataForThread(dAllocateFlagCollisionData);
    dRandSetSeed(random_below(&self->random, UINT32_MAX));
    if (random_between(&self->random, 0, 1) < THROWS_PER_CRATE_SECOND * self->count * dt)
        throw_crate(self);
    dSpaceCollide(self->space, self, add_contacts);
    dWorldQuickStep(self->world, dt);
    dJointGroupEmpty(self->contacts);
    pthread_mutex_unlock(&engine_lock);

    for (uint32_t i = 0; i < self->count; i++) {
        const dReal *at = dBodyGetPosition(self->crates[i]),
                    *q = dBodyGetQuaternion(self->crates[i]);
        bodies[i].place = place_of((double[]){ at[0], at[1], at[2] });
        bodies[i].rotation.value = (tw_quat){ (float)q[1], (float)q[2], (float)q[3], (float)q[0] };
    }
}

static void destroy(void *state)
{
    physics *self = state;
    pthread_mutex_lock(&engine_lock);
    dJointGroupDestroy(self->contacts);
    dSpaceDestroy(self->space);
    dWorldDestroy(self->world);
    dCloseODE();
    pthread_mutex_unlock(&engine_lock);
    free(self);
}

const motion physics_motion = { create, step, destroy };
