/* Records that are passed and returned in registers. */
enum { N = 40 };
typedef struct { double mass, x; } Body;
typedef struct { int id; float x; } Tag;
volatile double sink;

static double weight(Body one, double factor) { return one.mass * factor; }
static double place(Body one) { return 2 * one.x; }
static int name(Tag one) { return one.id + 1; }

static Body pick(const Body *all, int i) { return all[i]; }
static Body fetch(const Body *all, int i) { return all[i]; } // expect: stale-host-read bodies.x bodies[6].x
static Tag same(Tag one) { return one; }

int main(void) {
    Body bodies[N] = {{0}};
    Tag tags[N] = {{0}};
#pragma acc data copyin(bodies, tags)
    {
#pragma acc parallel loop
        for (int i = 0; i < N; i++) bodies[i].x = tags[i].x = 0.1 + i;
        sink += weight(bodies[1], 2) + name(tags[1]);
        sink += place(bodies[2]); // expect: stale-host-read bodies.x bodies[2].x
        Body chosen = pick(bodies, 5), moved = fetch(bodies, 6);
        Tag tag = same(tags[2]);
        sink += chosen.mass + tag.id + 2 * moved.x;
        bodies[3].x = 5;
        sink += weight(bodies[3], bodies[4].x); // expect: stale-host-read bodies.x bodies[4].x
    }
}
