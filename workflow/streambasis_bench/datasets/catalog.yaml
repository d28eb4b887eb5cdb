# Every data set. settings.schema.yaml explains the keys, and docs/data.md credits the makers.

mushrooms:
  reader: libsvm
  shape: [8124, 112]
  classes: [3916, 4208]
  files:
    mushrooms:
      urls:
        - https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/mushrooms
      checksums: [sha256:f39a4eb628dc61a7d43760815b061c9e497aa728ce1ad8bde57a09ef6043b538]

dna:
  reader: libsvm
  shape: [3186, 180]
  classes: [767, 765, 1654]
  files:
    dna.scale:
      urls:
        - https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/dna.scale
      checksums: [sha256:03d39477c5e48415e9cd18e006efc8f7a3b5c3deaee8289a72511c35070e3cfe]
    dna.scale.t:
      urls:
        - https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/dna.scale.t
      checksums: [sha256:d2eeed170e4e38ae2aba6aa4cd27a8ca4ecceb01a7751e8e509bb4e1a6bcef39]

protein:
  reader: libsvm
  shape: [24387, 357]
  classes: 3
  stand_in: protein-2871
  files:
    protein.bz2:
      urls:
        - https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/protein.bz2
      reported: md5:13c4c05fe7bde951c6b3badbf549f0bf
    protein.t.bz2:
      urls:
        - https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/protein.t.bz2
      reported: md5:bf94d04967234fc1f8ebf534e7678bb6

protein-2871:
  folder: protein
  reader: libsvm
  shape: [2871, 357]
  classes: [1489, 703, 679]
  files:
    protein.val.bz2:
      urls:
        - https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/protein.val.bz2
      checksums: [sha256:0cf8f50a13cde9511f728037dd5ff7c9971adef71aed883ab7ceb062b84f6937]

usps:
  reader: usps
  shape: [9298, 256]
  classes: [1553, 1269, 929, 824, 852, 716, 834, 792, 708, 821]
  fallback: usps-libsvm
  files:
    zip.train.gz:
      urls:
        - https://hastie.su.domains/ElemStatLearn/datasets/zip.train.gz
      checksums: [sha256:66ebf231ab51f2cf6ac1a892d0f98ccffee1079d7a5db638c1f11f366046ca16]
    zip.test.gz:
      urls:
        - https://hastie.su.domains/ElemStatLearn/datasets/zip.test.gz
      checksums: [sha256:8dacc3c6e136af6c3488de9e5113a7daf140c8c2f1f0b61c54ee02f03f1a962f]

usps-libsvm: # The same images, already blurred. A class is its digit plus 1.
  folder: usps
  reader: libsvm
  shape: [9298, 256]
  classes: [1553, 821, 1269, 929, 824, 852, 716, 834, 792, 708]
  files:
    usps.bz2:
      urls:
        - https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/usps.bz2
      checksums: [md5:ec16c51db3855ca6c91edd34d0e9b197]
    usps.t.bz2:
      urls:
        - https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multiclass/usps.t.bz2
      checksums: [md5:8ea070ee2aca1ac39742fdd1ef5ed118]

mnist:
  reader: idx
  shape: [70000, 784]
  classes: [6903, 7877, 6990, 7141, 6824, 6313, 6876, 7293, 6825, 6958]
  files:
    train-images-idx3-ubyte.gz:
      urls:
        - https://ossci-datasets.s3.amazonaws.com/mnist/train-images-idx3-ubyte.gz
        - https://storage.googleapis.com/cvdf-datasets/mnist/train-images-idx3-ubyte.gz
        - https://raw.githubusercontent.com/fgnt/mnist/master/train-images-idx3-ubyte.gz
      checksums: [sha256:440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609]
    train-labels-idx1-ubyte.gz:
      urls:
        - https://ossci-datasets.s3.amazonaws.com/mnist/train-labels-idx1-ubyte.gz
        - https://storage.googleapis.com/cvdf-datasets/mnist/train-labels-idx1-ubyte.gz
        - https://raw.githubusercontent.com/fgnt/mnist/master/train-labels-idx1-ubyte.gz
      checksums: [sha256:3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c]
    t10k-images-idx3-ubyte.gz:
      urls:
        - https://ossci-datasets.s3.amazonaws.com/mnist/t10k-images-idx3-ubyte.gz
        - https://storage.googleapis.com/cvdf-datasets/mnist/t10k-images-idx3-ubyte.gz
        - https://raw.githubusercontent.com/fgnt/mnist/master/t10k-images-idx3-ubyte.gz
      checksums: [sha256:8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6]
    t10k-labels-idx1-ubyte.gz:
      urls:
        - https://ossci-datasets.s3.amazonaws.com/mnist/t10k-labels-idx1-ubyte.gz
        - https://storage.googleapis.com/cvdf-datasets/mnist/t10k-labels-idx1-ubyte.gz
        - https://raw.githubusercontent.com/fgnt/mnist/master/t10k-labels-idx1-ubyte.gz
      checksums: [sha256:f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6]

mnist-7k: {source: mnist, subsample: 7000}
mnist-10k: {source: mnist, subsample: 10000}
mnist-20k: {source: mnist, subsample: 20000}

iris:
  reader: class_last
  shape: [150, 4]
  classes: [50, 50, 50]
  stand_in: iris-sklearn
  files:
    iris.data:
      urls:
        - https://archive.ics.uci.edu/ml/machine-learning-databases/iris/iris.data
        - https://archive.ics.uci.edu/static/public/53/iris.zip#iris.data
      checksums: [sha256:6f608b71a7317216319b4d27b4d9bc84e6abd734eda7872b71a458569e2656c0]

wine:
  reader: class_first
  shape: [178, 13]
  classes: [59, 71, 48]
  stand_in: wine-sklearn
  files:
    wine.data:
      urls:
        - https://archive.ics.uci.edu/ml/machine-learning-databases/wine/wine.data
        - https://archive.ics.uci.edu/static/public/109/wine.zip#wine.data
      checksums: [sha256:6be6b1203f3d51df0b553a70e57b8a723cd405683958204f96d23d7cd6aea659]

ionosphere:
  reader: class_last
  shape: [351, 34]
  classes: [126, 225]
  files:
    ionosphere.data:
      urls:
        - https://archive.ics.uci.edu/ml/machine-learning-databases/ionosphere/ionosphere.data
        - https://archive.ics.uci.edu/static/public/52/ionosphere.zip#ionosphere.data
      checksums: [sha256:46d52186b84e20be52918adb93e8fb9926b34795ff7504c24350ae0616a04bbd]

20news:
  reader: newsgroups
  shape: [2034, null]
  classes: [480, 584, 593, 377]
  components: 100
  files:
    20news-bydate.tar.gz:
      urls:
        - https://ndownloader.figshare.com/files/5975967
        - http://qwone.com/~jason/20Newsgroups/20news-bydate.tar.gz
      checksums: # The publisher's archive, and the same documents repacked.
        - sha256:8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610
        - sha256:335eab06d427cc9b550e713db6bd812550d036ed0b0eb0c3853ca72c257c22b4

pbmc:
  reader: populations
  shape: [94655, 32738]
  classes: [10085, 2612, 9232, 11213, 8385, 10209, 10224, 11953, 10479, 10263]
  components: 100
  stand_in: pbmc-3774
  files:
    b_cells_filtered_gene_bc_matrices.tar.gz:
      urls:
        - https://cf.10xgenomics.com/samples/cell-exp/1.1.0/b_cells/b_cells_filtered_gene_bc_matrices.tar.gz
      reported: sha256:fdc8a77c9bfc0e78c378850df5caa77cf54352c3e6f82eea8acc35032089a622
    cd14_monocytes_filtered_gene_bc_matrices.tar.gz:
      urls:
        - https://cf.10xgenomics.com/samples/cell-exp/1.1.0/cd14_monocytes/cd14_monocytes_filtered_gene_bc_matrices.tar.gz
      reported: sha256:dcdc45e252a838b46c4d3672647218602f817904fc933ae12178ba9a3fa48b99
    cd34_filtered_gene_bc_matrices.tar.gz:
      urls:
        - https://cf.10xgenomics.com/samples/cell-exp/1.1.0/cd34/cd34_filtered_gene_bc_matrices.tar.gz
    cd4_t_helper_filtered_gene_bc_matrices.tar.gz:
      urls:
        - https://cf.10xgenomics.com/samples/cell-exp/1.1.0/cd4_t_helper/cd4_t_helper_filtered_gene_bc_matrices.tar.gz
      reported: sha256:3dd88aa2e33f5f833eef265fd32f564cdb81703c2e391703b0648f808d06ee93
    cd56_nk_filtered_gene_bc_matrices.tar.gz:
      urls:
        - https://cf.10xgenomics.com/samples/cell-exp/1.1.0/cd56_nk/cd56_nk_filtered_gene_bc_matrices.tar.gz
      reported: sha256:17765693a1a67ce4e3b069c415d348702029a13a9dbc19885433397140cb5e00
    cytotoxic_t_filtered_gene_bc_matrices.tar.gz:
      urls:
        - https://cf.10xgenomics.com/samples/cell-exp/1.1.0/cytotoxic_t/cytotoxic_t_filtered_gene_bc_matrices.tar.gz
      reported: sha256:e6557491c09c1abdd4bf0efd0afa6139c14e39c11402d022b1601b4a07132d02
    memory_t_filtered_gene_bc_matrices.tar.gz:
      urls:
        - https://cf.10xgenomics.com/samples/cell-exp/1.1.0/memory_t/memory_t_filtered_gene_bc_matrices.tar.gz
    naive_cytotoxic_filtered_gene_bc_matrices.tar.gz:
      urls:
        - https://cf.10xgenomics.com/samples/cell-exp/1.1.0/naive_cytotoxic/naive_cytotoxic_filtered_gene_bc_matrices.tar.gz
    naive_t_filtered_gene_bc_matrices.tar.gz:
      urls:
        - https://cf.10xgenomics.com/samples/cell-exp/1.1.0/naive_t/naive_t_filtered_gene_bc_matrices.tar.gz
    regulatory_t_filtered_gene_bc_matrices.tar.gz:
      urls:
        - https://cf.10xgenomics.com/samples/cell-exp/1.1.0/regulatory_t/regulatory_t_filtered_gene_bc_matrices.tar.gz

pbmc-log: {source: pbmc, log_counts: true, components: 50}

pbmc-3774: # It has no publisher: only a mirror can hold it.
  reader: populations
  shape: [3774, 32738]
  classes: [767, 163, 687, 252, 673, 370, 234, 232, 191, 205]
  components: 100
  files:
    b_cells_filtered_gene_bc_matrices.tar.gz:
      checksums: [sha256:9199a344dac3dd376f4f27ac2c3486dcc80f718aba41b9bc046113f26c85c825]
    cd14_monocytes_filtered_gene_bc_matrices.tar.gz:
      checksums: [sha256:edb166c5d72ca84ced4ff0dbd857742feac9cca47bd2fef33cc4eabc4ad9b769]
    cd34_filtered_gene_bc_matrices.tar.gz:
      checksums: [sha256:365a2fad2621b575d9668c150586286955b9ec38b3056221d2cd720d8d4ebf1a]
    cd4_t_helper_filtered_gene_bc_matrices.tar.gz:
      checksums: [sha256:2f07b1545a14a53112587d0aa496dd6f179b080e27650531f840022be08a9230]
    cd56_nk_filtered_gene_bc_matrices.tar.gz:
      checksums: [sha256:d9c6aa3305ff38ea76dd230547b7d075f34ffed3ecb22d719cc274b1292444d3]
    cytotoxic_t_filtered_gene_bc_matrices.tar.gz:
      checksums: [sha256:c478554d1c023c5b903cd7c95c539b50ac96db08380b57e22e08ee704367f179]
    memory_t_filtered_gene_bc_matrices.tar.gz:
      checksums: [sha256:972e2f62a105f4e5b8310d3b1030d325fccb17bcec7f0fc8bb24bc9c751c1a51]
    naive_cytotoxic_filtered_gene_bc_matrices.tar.gz:
      checksums: [sha256:eaa960053f93eedb9003cf7dfa37b180bc54e5a3f1e7dbc3ac1cdb06f04560c4]
    naive_t_filtered_gene_bc_matrices.tar.gz:
      checksums: [sha256:de49bfd751da856a60bb68a2ab65cb5ad45f0845524645ed1538a223acd13444]
    regulatory_t_filtered_gene_bc_matrices.tar.gz:
      checksums: [sha256:d566afed20db802676990201ced98f6759c88da1f60f40c081398a15e1b098a5]

wine-standardized: {source: wine, standardize: true}

yaleb:
  matrix: fea
  labels: gnd
  shape: [2414, 1024]
  classes: 38
  files:
    YaleB_32x32.mat:
      urls:
        - https://raw.githubusercontent.com/jicongfan/Automated-Spectral-Clustering/c7656c25387003c5f80c18d51c71c94088970a26/YaleB_32x32.mat
      checksums: [sha256:3fbbda4eb781b9bb28025189677b6727706e114eb0215bbfd718f1f4fcb54b99]

orl:
  matrix: fea
  labels: gnd
  shape: [400, 1024]
  classes: 40
  files:
    ORL_32x32.mat:
      urls:
        - https://raw.githubusercontent.com/panji1990/Deep-subspace-clustering-networks/4aa83542b8832c2b4586a53aee2c351bc8faf5c0/Data/ORL_32x32.mat
      checksums: [sha256:c30cb53be2cab2da293eaeb35c1a7c16cad513fa14d0400ad5ed51f03e1ce7c8]

coil20:
  matrix: fea
  labels: gnd
  shape: [1440, 1024]
  classes: 20
  files:
    COIL20.mat:
      urls:
        - https://raw.githubusercontent.com/panji1990/Deep-subspace-clustering-networks/4aa83542b8832c2b4586a53aee2c351bc8faf5c0/Data/COIL20.mat
      checksums: [sha256:2a35c105dbb327492b90389e55612bcbf39187bc7c408252239903e4ce7d6958]

pendigits:
  reader: class_last
  shape: [10992, 16]
  classes: [1143, 1143, 1144, 1055, 1144, 1055, 1056, 1142, 1055, 1055]
  files:
    pendigits.tra:
      urls:
        - https://archive.ics.uci.edu/ml/machine-learning-databases/pendigits/pendigits.tra
        - https://raw.githubusercontent.com/rymc/n2d/6c359365601f4389d1d23a28f1f43619187a4ece/data/pendigits/pendigits.tra
      checksums: [sha256:e2b9eb9f0d0467e2b64a4816a3420edf2b8043447576f4b84337aba44a9f97d3]
    pendigits.tes:
      urls:
        - https://archive.ics.uci.edu/ml/machine-learning-databases/pendigits/pendigits.tes
        - https://raw.githubusercontent.com/rymc/n2d/6c359365601f4389d1d23a28f1f43619187a4ece/data/pendigits/pendigits.tes
      checksums: [sha256:8bd03229c5c5291fefe43e45465dd948d2645bf23328b9d993e0b777666b2015]

cellbench-3:
  folder: cellbench
  reader: cellbench
  shape: [274, null]
  classes: [112, 81, 81]
  log_counts: true
  components: 50
  files:
    sc_celseq2.count.csv.gz:
      urls:
        - https://raw.githubusercontent.com/LuyiTian/sc_mixology/7d00ffb0bd043467f365a9358d7312f294f13c9f/data/csv/sc_celseq2.count.csv.gz
      checksums: [sha256:a82aa89b8995aed412f4260c0adb343967e33a801af6f2e0aa647c1d897a5a21]
    sc_celseq2.metadata.csv.gz:
      urls:
        - https://raw.githubusercontent.com/LuyiTian/sc_mixology/7d00ffb0bd043467f365a9358d7312f294f13c9f/data/csv/sc_celseq2.metadata.csv.gz
      checksums: [sha256:78429916bac394d92d8c972059a8f195c5479ce578da04f1eb3ba599585ef3d9]

cellbench-5:
  folder: cellbench
  reader: cellbench
  shape: [909, 12653]
  classes: [328, 129, 135, 197, 120]
  log_counts: true
  components: 50
  files:
    sc_celseq2_5cl_p1.count.csv.gz:
      urls:
        - https://raw.githubusercontent.com/LuyiTian/sc_mixology/7d00ffb0bd043467f365a9358d7312f294f13c9f/data/csv/sc_celseq2_5cl_p1.count.csv.gz
      checksums: [sha256:577324d2fd427685144420536489202c68ae98cb22f5825c40c8cf41c5fe0a07]
    sc_celseq2_5cl_p1.metadata.csv.gz:
      urls:
        - https://raw.githubusercontent.com/LuyiTian/sc_mixology/7d00ffb0bd043467f365a9358d7312f294f13c9f/data/csv/sc_celseq2_5cl_p1.metadata.csv.gz
      checksums: [sha256:a6f5b206f891113162d2c9af27860c187a04ccd8848f9bc29be97dfa95eeadc4]
    sc_celseq2_5cl_p2.count.csv.gz:
      urls:
        - https://raw.githubusercontent.com/LuyiTian/sc_mixology/7d00ffb0bd043467f365a9358d7312f294f13c9f/data/csv/sc_celseq2_5cl_p2.count.csv.gz
      checksums: [sha256:c6ef3df82d9fa44598ee15d8a07113c44a830ee3d2e3205c93590d594240bab5]
    sc_celseq2_5cl_p2.metadata.csv.gz:
      urls:
        - https://raw.githubusercontent.com/LuyiTian/sc_mixology/7d00ffb0bd043467f365a9358d7312f294f13c9f/data/csv/sc_celseq2_5cl_p2.metadata.csv.gz
      checksums: [sha256:06d2f3b9fd646b4a3c1e6d1af7205c7eec1017bfab9a4c68853f9a3fc97be836]
    sc_celseq2_5cl_p3.count.csv.gz:
      urls:
        - https://raw.githubusercontent.com/LuyiTian/sc_mixology/7d00ffb0bd043467f365a9358d7312f294f13c9f/data/csv/sc_celseq2_5cl_p3.count.csv.gz
      checksums: [sha256:e535abac653a5a3ee44eff88345db2315693732f679156ab20ee924b21bced9a]
    sc_celseq2_5cl_p3.metadata.csv.gz:
      urls:
        - https://raw.githubusercontent.com/LuyiTian/sc_mixology/7d00ffb0bd043467f365a9358d7312f294f13c9f/data/csv/sc_celseq2_5cl_p3.metadata.csv.gz
      checksums: [sha256:c373869c9d3bbca9dc7773a8b8ef65e6035c939d45b18cb410fede526770eadb]

gas:
  reader: gas_batches
  shape: [6697, 128]
  classes: 6
  keeps_order: true
  files:
    batch1.dat:
      urls:
        - https://raw.githubusercontent.com/BrechtDewilde1/BDProject/16dfe520ba45bceb9492e85867e45c6fcbf1dad4/data/batch1.dat
      checksums: [sha256:2ff13bf02d2156ee01d948a6d46202a6a95855709176d91728339fa510221861]
    batch2.dat:
      urls:
        - https://raw.githubusercontent.com/BrechtDewilde1/BDProject/16dfe520ba45bceb9492e85867e45c6fcbf1dad4/data/batch2.dat
      checksums: [sha256:d6790e1d6344db1cdcbbfecd039b88e98897ae8ad0a5d80a1ac530101f9b0dd1]
    batch3.dat:
      urls:
        - https://raw.githubusercontent.com/BrechtDewilde1/BDProject/16dfe520ba45bceb9492e85867e45c6fcbf1dad4/data/batch3.dat
      checksums: [sha256:21b8564babf75b8b27ac3e9e03537ed44bc217a066f23dba4524af6f6bac29de]
    batch4.dat:
      urls:
        - https://raw.githubusercontent.com/BrechtDewilde1/BDProject/16dfe520ba45bceb9492e85867e45c6fcbf1dad4/data/batch4.dat
      checksums: [sha256:30939c81857e501ce98aab0e606e2a720a42765189bf5e577c1255dd0b844b07]
    batch5.dat:
      urls:
        - https://raw.githubusercontent.com/BrechtDewilde1/BDProject/16dfe520ba45bceb9492e85867e45c6fcbf1dad4/data/batch5.dat
      checksums: [sha256:3e2e4c791d1c4afa4c2092ad55e3cd7cdcf664f9e03187ddea102ccf547f5db3]
    batch6.dat:
      urls:
        - https://raw.githubusercontent.com/BrechtDewilde1/BDProject/16dfe520ba45bceb9492e85867e45c6fcbf1dad4/data/batch6.dat
      checksums: [sha256:1d9e32f5e501b0f3e33354b469dd1955ca003614309f3b1e43fb137517ca154b]
    batch8.dat:
      urls:
        - https://raw.githubusercontent.com/BrechtDewilde1/BDProject/16dfe520ba45bceb9492e85867e45c6fcbf1dad4/data/batch8.dat
      checksums: [sha256:1c6b15628bce7ab0ba8601d1c49864a78d2b283b05c060344704335324131014]
    batch9.dat:
      urls:
        - https://raw.githubusercontent.com/BrechtDewilde1/BDProject/16dfe520ba45bceb9492e85867e45c6fcbf1dad4/data/batch9.dat
      checksums: [sha256:8deaa13dadb0098d96f0443989baa0a6ba7243a92e5f61f9ad1349a3a0ff087a]

keystroke:
  reader: rows_and_classes
  shape: [1600, 10]
  classes: 4
  keeps_order: true
  files:
    keystroke.data:
      urls:
        - https://raw.githubusercontent.com/vlosing/driftDatasets/01d08dec716870a36ea793e26e7e896ba921fe5d/artificial/souza/keystroke.data
      checksums: [sha256:046982809cd741280c6009494e39864f4854a49509d081d81bc8cdf57208fd9a]
    keystroke.labels:
      urls:
        - https://raw.githubusercontent.com/vlosing/driftDatasets/01d08dec716870a36ea793e26e7e896ba921fe5d/artificial/souza/keystroke.labels
      checksums: [sha256:fdeb07aed846df2b91cee117ed60672a0d2e93938e0f2c0eb9de34269e645259]

hopkins155: # Its files are listed in hopkins155.csv. The sizes are the largest among them.
  reader: hopkins
  shape: [556, 200]
  classes: 3

iris-sklearn: {bundled: iris, shape: [150, 4], classes: [50, 50, 50]}
wine-sklearn: {bundled: wine, shape: [178, 13], classes: [59, 71, 48]}
wine-sklearn-standardized: {source: wine-sklearn, standardize: true}
digits: {bundled: digits, shape: [1797, 64], classes: 10}
digits-600: {source: digits, subsample: 600}

subspaces: {generator: subspaces}
separated: {generator: mixture, parameters: {sigma: 1}}
synthetic: {generator: mixture, parameters: {sigma: 6}}
motions: {generator: motions}
still: &still {generator: changing, parameters: {change: none}}
switch: &switch {generator: changing, parameters: {change: switch}}
rotation: &rotation {generator: changing, parameters: {change: rotation}}
tuning-still: *still
tuning-switch: *switch
tuning-rotation: *rotation
